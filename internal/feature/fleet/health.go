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
	ByHealthcheck = "healthcheck"
	ByHandshake   = "handshake"
	ByPackage     = "package"
)

// HealthTimeout is the time that a health endpoint gets.
const HealthTimeout = 5 * time.Second

// Health is the outcome of one check. CheckedBy is "" where none was made.
type Health struct {
	Status    report.AuditStatus
	CheckedBy string
	Detail    string
	Latency   time.Duration
}

func endpointHealth(ctx context.Context, services *upstream.Services, address string) Health {
	start := time.Now()
	status, err := services.Ping(ctx, address)
	h := Health{Status: report.Healthy, CheckedBy: ByHealthcheck, Latency: time.Since(start)}
	if failure, failed := errors.AsType[*upstream.NetworkError](err); failed {
		h.Status, h.Detail = report.Unreachable, failure.Cause
	} else if status/100 != 2 {
		h.Status, h.Detail = report.Degraded, "HTTP "+strconv.Itoa(status)
	}
	return h
}

func packageHealth(latest release) Health {
	h := Health{Status: report.Healthy, CheckedBy: ByPackage, Detail: latest.remark, Latency: latest.took}
	_, silent := errors.AsType[*upstream.NetworkError](latest.err)
	switch {
	case silent, latest.unasked:
		h.Status, h.Detail = report.Unreachable, latest.err.Error()
	case latest.err != nil:
		h.Status, h.Detail = report.Degraded, latest.err.Error()
	}
	return h
}
