package fleet

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// The ways to check health.
const (
	byHealthcheck = "healthcheck"
	byHandshake   = "handshake"
	byPackage     = "package"
)

// healthTimeout is the time that a health endpoint gets.
const healthTimeout = 5 * time.Second

// health is the outcome of one check. CheckedBy is "" where none was made.
type health struct {
	Status    report.AuditStatus
	CheckedBy report.Optional
	Detail    string
	Latency   time.Duration
}

func endpointHealth(ctx context.Context, services *upstream.Services, address string) health {
	start := time.Now()
	status, err := services.Ping(ctx, address)
	h := health{Status: report.Healthy, CheckedBy: byHealthcheck, Latency: time.Since(start)}
	if failure, failed := errors.AsType[*upstream.NetworkError](err); failed {
		h.Status, h.Detail = report.Unreachable, failure.Cause
	} else if status/100 != 2 {
		h.Status, h.Detail = report.Degraded, "HTTP "+strconv.Itoa(status)
	}
	return h
}

func packageHealth(latest release) health {
	h := health{Status: report.Healthy, CheckedBy: byPackage, Detail: latest.remark, Latency: latest.took}
	_, silent := errors.AsType[*upstream.NetworkError](latest.err)
	switch {
	case silent, latest.unasked:
		h.Status, h.Detail = report.Unreachable, latest.err.Error()
	case latest.err != nil:
		h.Status, h.Detail = report.Degraded, latest.err.Error()
	}
	return h
}
