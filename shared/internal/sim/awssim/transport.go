package awssim

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
)

const maxRequestBytes = 2 << 20

var errDisconnected = errors.New("simulated fault: connection reset by peer")

// RoundTrip answers a request in process, whatever host it names.
func (s *Sim) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		var err error
		body, err = io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1))
		r.Body.Close()
		if err != nil {
			return nil, err
		}
	}
	if err := s.Sleep(r.Context(), s.opts.Latency); err != nil {
		return nil, err
	}
	c := &Call{ctx: r.Context(), UserAgent: r.UserAgent(), Body: body}
	c.Caller, c.Service = credentialScope(r.Header.Get("Authorization"))
	reply, refused, err := s.exchange(c, decode(c, r))
	if err != nil {
		return nil, err
	}
	status, header := http.StatusOK, http.Header{"Content-Type": {contentType(c.Service)}}
	if refused != nil {
		status, reply = refused.Status, encodeError(c.Service, refused)
		header.Set("X-Amzn-Errortype", refused.Code)
	}
	return &http.Response{
		Status: http.StatusText(status), StatusCode: status, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: io.NopCloser(bytes.NewReader(reply)), ContentLength: int64(len(reply)), Request: r,
	}, nil
}

// ServeHTTP answers for every service on one endpoint. It checks no signature, so serve it on loopback only.
func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response, err := s.RoundTrip(r)
	if err != nil {
		panic(http.ErrAbortHandler) // how a handler drops its connection
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(w, response.Body) // a caller that has gone cannot be told
}

// credentialScope reads "Credential=<key>/<date>/<region>/<service>/aws4_request".
func credentialScope(authorization string) (caller, service string) {
	_, scope, _ := strings.Cut(authorization, "Credential=")
	parts := strings.SplitN(scope, "/", 5)
	if len(parts) < 5 {
		return "", ""
	}
	if parts[3] == taggingSigningName {
		return parts[0], Tagging
	}
	return parts[0], parts[3]
}

// exchange takes a call through the hooks and the model. malformed is why it could not be decoded, if so.
func (s *Sim) exchange(c *Call, malformed *Error) ([]byte, *Error, error) {
	before, after := s.admit(c)
	c.fault = runHooks(before, c)
	if err := c.ctx.Err(); err != nil {
		return nil, nil, err
	}
	refused := s.carryOut(c, cmp.Or(malformed, c.fault.Err), len(before) > 0)
	if c.fault.LoseRequest {
		return nil, nil, errDisconnected
	}
	late := runHooks(after, c)
	lost := c.ctx.Err()
	if lost == nil && (c.fault.LoseReply || late.LoseReply) {
		lost = errDisconnected
	}
	if lost != nil || late.Err != nil {
		s.lock()
		defer s.mu.Unlock()
		c.Disconnected = lost != nil
		if late.Err != nil {
			refused, c.ErrorCode = late.Err, late.Err.Code
		}
	}
	return c.Response, refused, lost
}

func (s *Sim) admit(c *Call) (before, after []*Hook) {
	s.lock()
	defer s.mu.Unlock()
	s.describe(c)
	return s.log.before, s.log.after
}

func (s *Sim) describe(c *Call) {
	c.Time = s.now
	if c.Input != nil {
		c.Input.describe(s, c)
	}
}

func (s *Sim) carryOut(c *Call, refused *Error, hooksRan bool) *Error {
	s.lock()
	defer s.mu.Unlock()
	c.Time = s.now
	if hooksRan { // they may have changed the world
		s.describe(c)
	}
	s.record(c)
	if c.fault.LoseRequest {
		c.Disconnected = true
		return nil
	}
	var reply any
	if reply, refused = s.perform(c, refused); refused == nil {
		c.Done, c.Response = true, encodeReply(reply)
		return nil
	}
	c.ErrorCode = refused.Code
	if refused.Code == CodeUnsupported {
		s.log.unsupported = append(s.log.unsupported, c.Action()+": "+refused.Message)
	}
	return refused
}

// perform runs a call unless it is refused already, and leaves its CloudTrail record either way.
func (s *Sim) perform(c *Call, refused *Error) (reply any, _ *Error) {
	if refused == nil {
		reply, refused = c.Input.run(s, c)
	}
	if c.Write && (c.Service == EKS || c.Service == AutoScaling) {
		s.trail(c, c.Input, reply, refused)
	}
	return reply, refused
}

// Do makes a call as someone else in the account: with AWS's checks and events, but no hooks, latency or log entry.
func (s *Sim) Do(caller string, request Request) error {
	s.lock()
	defer s.mu.Unlock()
	return s.do(caller, request)
}

func (s *Sim) do(caller string, request Request) error {
	c := &Call{Caller: caller, UserAgent: caller, Input: request}
	s.describe(c)
	if _, refused := s.perform(c, nil); refused != nil {
		return refused
	}
	return nil
}
