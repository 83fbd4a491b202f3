package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"
)

// ErrNotFound matches an error in which the service itself said that the thing does not exist.
var ErrNotFound = errors.New("not found")

// StatusError is an answer other than success.
type StatusError struct {
	Service string
	Status  int
	// RetryAt is when a rate limit ends; zero for any other refusal.
	RetryAt time.Time
}

func (e *StatusError) Error() string {
	if !e.RetryAt.IsZero() {
		return fmt.Sprintf("%s limits requests until %s UTC (HTTP %d)", e.Service, e.RetryAt.Add(time.Minute-time.Second).UTC().Format("15:04"), e.Status)
	}
	return fmt.Sprintf("%s answered HTTP %d", e.Service, e.Status)
}

// Is makes a 404 match ErrNotFound.
func (e *StatusError) Is(target error) bool {
	return target == ErrNotFound && e.Status == http.StatusNotFound
}

// RateLimited reports whether the service asked to be left alone for a while.
func RateLimited(err error) bool {
	refusal, ok := errors.AsType[*StatusError](err)
	return ok && !refusal.RetryAt.IsZero()
}

// hasStatus reports whether the service answered with one of the statuses, and not as a rate limit.
func hasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*StatusError](err)
	return ok && refusal.RetryAt.IsZero() && slices.Contains(statuses, refusal.Status)
}

// NetworkError is a request that got no answer, or only a part of one.
type NetworkError struct {
	Service string
	Cause   string

	// lasting is set where asking again cannot help, as with a bad certificate.
	lasting bool
}

func (e *NetworkError) Error() string { return e.Service + ": " + e.Cause }

// refusal is a limit or a rule of ours that a service broke.
type refusal string

func (r refusal) Error() string { return string(r) }

// networkError words a transport's error without the address that net/http puts in it, which may be a secret.
func networkError(ctx context.Context, service string, err error) *NetworkError {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	e := &NetworkError{Service: service}
	var (
		ours        refusal
		name        *net.DNSError
		certificate *tls.CertificateVerificationError
		call        *os.SyscallError
		operation   *net.OpError
		request     *url.Error
	)
	switch {
	case errors.As(err, &ours):
		e.Cause, e.lasting = string(ours), true
	case errors.Is(err, context.Canceled):
		e.Cause, e.lasting = "interrupted", true
	case errors.Is(err, context.DeadlineExceeded):
		e.Cause, e.lasting = "timed out", true
	case errors.As(err, &name):
		e.Cause, e.lasting = "its host name does not resolve", name.IsNotFound
	case errors.As(err, &certificate):
		e.Cause, e.lasting = "its certificate is not trusted", true
	case errors.Is(err, http.ErrSchemeMismatch):
		e.Cause, e.lasting = "it does not speak HTTPS", true
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		e.Cause = "the reply was cut off"
	case errors.As(err, &call):
		e.Cause = call.Err.Error()
	case errors.As(err, &operation):
		e.Cause = operation.Err.Error()
	case errors.As(err, &request):
		e.Cause, e.lasting = "no valid HTTP reply", true
	default:
		e.Cause = err.Error()
	}
	return e
}

func (s *service) unreadable() error {
	return fmt.Errorf("%s sent a reply that is not in its format", s.name)
}
