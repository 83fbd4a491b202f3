package fleet

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Status is a server's health.
type Status string

// The statuses.
const (
	Healthy     Status = "healthy"
	Degraded    Status = "degraded"
	Unreachable Status = "unreachable"
	SchemaError Status = "schema_error"
	// Unchecked is for a server that a client has and that we may not start, with nothing else to ask about it.
	// It may well be working, so that no other status would be true.
	Unchecked Status = "unchecked"
)

// Statuses lists them all.
func Statuses() []Status { return []Status{Healthy, Degraded, Unreachable, SchemaError, Unchecked} }

// Down reports whether a check has failed.
func (s Status) Down() bool { return s == Degraded || s == Unreachable }

// The ways to check health.
const (
	ByHealthcheck = "healthcheck"
	ByHandshake   = "handshake"
	ByPackage     = "package"
)

// HealthTimeout is the time that a health endpoint gets.
const HealthTimeout = 5 * time.Second

// Health is the outcome of one check. CheckedBy is "" where none was made.
type Health struct {
	Status    Status
	CheckedBy string
	Detail    string
	Latency   time.Duration
}

func endpointHealth(ctx context.Context, services *upstream.Services, address string) Health {
	start := time.Now()
	status, err := services.Ping(ctx, address)
	h := Health{Status: Healthy, CheckedBy: ByHealthcheck, Latency: time.Since(start)}
	if failure, failed := errors.AsType[*upstream.NetworkError](err); failed {
		h.Status, h.Detail = Unreachable, failure.Cause
	} else if status/100 != 2 {
		h.Status, h.Detail = Degraded, "HTTP "+strconv.Itoa(status)
	}
	return h
}

func packageHealth(latest release) Health {
	h := Health{Status: Healthy, CheckedBy: ByPackage, Detail: latest.remark, Latency: latest.took}
	_, silent := errors.AsType[*upstream.NetworkError](latest.err)
	switch {
	case silent, latest.unasked:
		h.Status, h.Detail = Unreachable, latest.err.Error()
	case latest.err != nil:
		h.Status, h.Detail = Degraded, latest.err.Error()
	}
	return h
}
