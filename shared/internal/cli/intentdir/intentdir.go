// Package intentdir reads and writes intent as files: DIR/<cluster>/<name>.yaml, .yml or .json.
package intentdir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ngkeeper/ngkeeper/shared/internal/fleet"
	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// PausePrefix starts the names of the documents that ngkeeper pause writes. No nodegroup's name can start so.
const PausePrefix = "_pause"

// mostRead keeps a stray large file out of memory.
const mostRead = 1 << 20

var extensions = []string{".yaml", ".yml", ".json"}

// File is one valid document.
type File struct {
	Path string
	ID   intent.ID
	// Text is as Clean leaves it.
	Text string
}

// Problem is one reason why a file cannot be pushed.
type Problem struct {
	Path    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (p Problem) String() string { return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message) }

// Dir is what a directory holds. With any Problems, Files is not all of it.
type Dir struct {
	Files []File
	// Clusters have a directory, even an empty one. intent.AllClusters may be among them.
	Clusters []string
	Problems []Problem
	// Skipped are the files among the documents that are not documents, nor plainly something else.
	Skipped []string

	prefix string
	paths  map[intent.ID]string
}

// Clean takes away what differs between editors and systems, so that a checkout on Windows changes no parameter.
func Clean(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// Read reads a directory of intent that is to be saved under prefix.
func Read(root, prefix string) (*Dir, error) {
	if info, err := os.Stat(root); err != nil {
		return nil, pathError(root, err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file. Give the directory that holds <cluster>/<name>.yaml", root)
	}
	d := &Dir{prefix: prefix, paths: map[intent.ID]string{}}
	d.walk(root, nil)
	if len(d.Clusters)+len(d.Problems) == 0 {
		return nil, fmt.Errorf("%s holds no intent. Put each document in %s", root, filepath.Join(root, "<cluster>", "<name>.yaml"))
	}
	if len(d.Files) > intent.MaxDocuments {
		d.flag(root, "the directory holds %d documents, and a stack reads at most %d. Cover many nodegroups with one document, using match.", len(d.Files), intent.MaxDocuments)
	}
	return d, nil
}

// Check reads a directory, or one file by itself, whose cluster is then not known.
func Check(path, prefix string) (*Dir, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return Read(path, prefix)
	}
	d := &Dir{prefix: prefix, paths: map[intent.ID]string{}}
	d.add(path, intent.AllClusters)
	return d, nil
}

// walk reads the directory at path, which lies under the root in the directories above.
func (d *Dir) walk(path string, above []string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		d.flagUnreadable(path, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") {
			continue
		}
		// Links are followed only where a cluster or a document belongs, so that none can loop.
		child, isDir := filepath.Join(path, name), entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 && len(above) < 2 {
			info, err := os.Stat(child)
			if err != nil {
				d.flagUnreadable(child, err)
				continue
			}
			isDir = info.IsDir()
		}
		switch {
		case isDir:
			if len(above) == 0 && (name == intent.AllClusters || fleet.ValidName(name)) {
				d.Clusters = append(d.Clusters, name)
			}
			d.walk(child, append(slices.Clip(above), name))
		case !isDocument(name):
			if len(above) == 1 && !strings.HasPrefix(strings.ToUpper(name), "README") {
				d.Skipped = append(d.Skipped, child)
			}
		case len(above) == 0:
			d.flag(child, "the file is at the wrong depth: it is in no cluster's directory. Move it to <cluster>/%s or %s/%[1]s, or give the directory above.", name, intent.AllClusters)
		case len(above) > 1:
			d.flag(child, "the file is at the wrong depth: documents are DIR/<cluster>/<name>.yaml, with no more levels. Move it up, or give the directory that holds the clusters.")
		default:
			d.add(child, above[0])
		}
	}
}

func isDocument(name string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (d *Dir) add(path, cluster string) {
	before, name := len(d.Problems), nameOf(path)
	id := intent.ID(cluster + "/" + name)
	switch err := intent.CheckName(d.prefix, cluster, name); {
	case err != nil:
		d.flag(path, "%s.", err)
	case strings.HasPrefix(name, PausePrefix):
		d.flag(path, "names that start with %s belong to ngkeeper pause. Rename the file.", PausePrefix)
	case d.paths[id] != "":
		d.flag(path, "%s is also the document %s, and one name takes one file. Merge them, or delete one.", d.paths[id], id)
	default:
		d.paths[id] = path
	}

	text, err := readText(path)
	if err != nil {
		d.flagUnreadable(path, err)
		return
	}
	_, problems := intent.Parse([]byte(text))
	for _, problem := range problems {
		d.Problems = append(d.Problems, Problem{Path: path, Line: problem.Line, Message: problem.Message})
	}
	if len(d.Problems) == before {
		d.Files = append(d.Files, File{Path: path, ID: id, Text: text})
	}
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, mostRead+1))
	if len(text) > mostRead {
		return "", fmt.Errorf("it is over 1 MiB, and a parameter holds %d bytes", intent.MaxBytes)
	}
	return Clean(string(text)), err
}

func (d *Dir) flag(path, format string, args ...any) {
	d.Problems = append(d.Problems, Problem{Path: path, Line: 1, Message: fmt.Sprintf(format, args...)})
}

func (d *Dir) flagUnreadable(path string, err error) {
	d.flag(path, "it cannot be read: %s. Mend it, or take it out of the directory.", cause(err))
}

func pathError(path string, err error) error { return fmt.Errorf("%s: %w", path, cause(err)) }

// cause drops the name of the system call, which tells people nothing.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
