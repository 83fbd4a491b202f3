package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

const (
	maxQueries  = 1000
	maxOSVPages = 50
)

// OSV is the client of the Open Source Vulnerabilities database.
type OSV struct {
	*service
	// Known is what the machine has without asking, and where answers are kept.
	Known *advisory.Known
}

// Query is one exact version of an npm or pypi package, or with "" all of its versions. OSV does not cover images.
type Query struct{ Ecosystem, Name, Version string }

// Answer holds the records that OSV matches to a query, without withdrawn ones. With Err set there may be more.
type Answer struct {
	Records []advisory.Record
	Err     error
}

type recordRef struct{ ID, Modified string }

// Query answers in the order asked. It sends one batch for every 1,000 queries, and reads each record once.
func (o *OSV) Query(ctx context.Context, queries []Query) []Answer {
	answers := make([]Answer, len(queries))
	refs := make([][]recordRef, len(queries))
	for from := 0; from < len(queries); from += maxQueries {
		to := min(from+maxQueries, len(queries))
		unfinished, err := o.match(ctx, queries[from:to], refs[from:to])
		for _, i := range unfinished {
			answers[from+i].Err = err
		}
	}
	records := o.records(ctx, slices.Concat(refs...))
	for i := range answers {
		for _, ref := range refs[i] {
			switch record, err := records[ref.ID](); {
			case err != nil:
				// Not wrapped: a missing record must not read as ErrNotFound for the package.
				answers[i].Err = fmt.Errorf("%s applies but could not be read: %s", ref.ID, err.Error())
				if bare := (advisory.Record{ID: ref.ID}); bare.Malware() && bare.Check() == nil && queries[i].Version != "" {
					answers[i].Records = append(answers[i].Records, bare)
				}
			case record.Withdrawn == "":
				answers[i].Records = append(answers[i].Records, record)
			}
		}
	}
	return answers
}

// Records reads records by id, withdrawn ones too. It leaves out those that OSV lacks, and does not name a company's own to it.
func (o *OSV) Records(ctx context.Context, ids []string) (found []advisory.Record, failed error) {
	var refs []recordRef
	for _, id := range lists.SortedSet(ids) {
		if advisory.IsPublic(id) {
			refs = append(refs, recordRef{ID: id})
		}
	}
	records := o.records(ctx, refs)
	for _, ref := range refs {
		switch record, err := records[ref.ID](); {
		case err == nil:
			found = append(found, record)
		case !errors.Is(err, ErrNotFound):
			failed = err
		}
	}
	return found, failed
}

// match fills refs, sending again the queries that have a further page. It gives those it could not finish.
func (o *OSV) match(ctx context.Context, queries []Query, refs [][]recordRef) (unfinished []int, err error) {
	type query struct {
		Package   advisory.RecordPackage `json:"package"`
		Version   string                 `json:"version,omitempty"`
		PageToken string                 `json:"page_token,omitempty"`
	}
	type reply struct {
		Results []struct {
			Vulns         []recordRef `json:"vulns"`
			NextPageToken string      `json:"next_page_token"`
		} `json:"results"`
	}
	var batch []query
	for i, q := range queries {
		batch = append(batch, query{Package: advisory.OSVPackage(q.Ecosystem, q.Name), Version: q.Version})
		unfinished = append(unfinished, i)
	}
	for range maxOSVPages {
		body, _ := json.Marshal(map[string]any{"queries": batch}) // strings always encode
		page, err := fetchJSON(ctx, o.service, post(o.base+"/v1/querybatch", body), func(r reply) bool { return len(r.Results) == len(batch) })
		if err != nil {
			return unfinished, err
		}
		more := 0
		for i, result := range page.Results {
			refs[unfinished[i]] = append(refs[unfinished[i]], result.Vulns...)
			batch[i].PageToken = result.NextPageToken
			if result.NextPageToken != "" {
				batch[more], unfinished[more] = batch[i], unfinished[i]
				more++
			}
		}
		batch, unfinished = batch[:more], unfinished[:more]
		if more == 0 {
			return nil, nil
		}
	}
	return unfinished, errors.New("OSV's pages do not end")
}

// records reads the records in parallel, and gives by id a function that returns the outcome.
func (o *OSV) records(ctx context.Context, refs []recordRef) map[string]func() (advisory.Record, error) {
	records := map[string]func() (advisory.Record, error){}
	var reading sync.WaitGroup
	for _, ref := range refs {
		if records[ref.ID] != nil {
			continue
		}
		r := request{url: o.base + "/v1/vulns/" + url.PathEscape(ref.ID), revision: ref.Modified}
		if ref.Modified != "" {
			r.maxAge = 7 * 24 * time.Hour
		}
		read := sync.OnceValues(func() (advisory.Record, error) {
			return fetchJSON(ctx, o.service, r, func(found advisory.Record) bool { return found.Check() == nil })
		})
		records[ref.ID] = read
		reading.Go(func() { _, _ = read() })
	}
	reading.Wait()
	return records
}
