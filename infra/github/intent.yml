# Copy this to .github/workflows/ in the repository that holds your intent. docs/teams.md has the roles and variables.
name: Intent

on:
  pull_request:
    paths: ["intent/**"]
  push:
    branches: [main]
    paths: ["intent/**"]

permissions: {}

jobs:
  plan:
    # A fork gets no OIDC token, and cannot comment.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    concurrency:
      group: intent-plan-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read
      id-token: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install "github.com/ngkeeper/ngkeeper/cmd/ngkeeper@$VERSION"
        env:
          VERSION: ${{ vars.NGKEEPER_VERSION }}
      - run: ngkeeper validate intent --strict -o markdown > comment.md
      - run: rm comment.md
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.NGKEEPER_READ_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - run: ngkeeper plan intent --prune --role ngkeeper-read -o markdown > comment.md
      - name: Comment
        # After a failure too, so that an older plan never stands for this commit.
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          [ -s comment.md ] || echo "ngkeeper could not make a plan. The run's log says why." > comment.md
          gh pr comment "$NUMBER" --body-file comment.md --edit-last --create-if-none

  push:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    environment: intent
    # One push at a time, and none is cut short.
    concurrency:
      group: intent-push
      cancel-in-progress: false
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          # The newest commit, so that running an old job again cannot bring old intent back.
          ref: main
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install "github.com/ngkeeper/ngkeeper/cmd/ngkeeper@$VERSION"
        env:
          VERSION: ${{ vars.NGKEEPER_VERSION }}
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.NGKEEPER_PUSH_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - run: ngkeeper push intent --prune --role ngkeeper-push --yes
      # Leave this out while a stack is in report mode, where a held step fails the wait.
      - run: ngkeeper wait _all --dir intent --role ngkeeper-push --timeout 20m
