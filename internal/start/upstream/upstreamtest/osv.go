package upstreamtest

import (
	"encoding/json"
	"hash/crc32"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// OSV is a fake of that database. It gives two records a page, so that a third needs paging.
type OSV struct {
	*Fake
	records map[string]string
	matches map[string][]string
}

func newOSV(t testing.TB) *OSV {
	o := &OSV{NewFake(t), map[string]string{}, map[string][]string{}}
	o.handle("POST /v1/querybatch", o.batch)
	o.handle("GET /v1/vulns/{id}", func(w http.ResponseWriter, r *http.Request) {
		if record, found := o.records[r.PathValue("id")]; found {
			Body(record)(w, r)
		} else {
			reply(w, http.StatusNotFound, object{"code": 5, "message": "Bug not found."})
		}
	})
	return o
}

// Add stores a record, given as JSON, and the queries that it matches, each like "npm/name@1.0.0" or "PyPI/name@1.0".
// A query with no version gets all of its package's. A withdrawn record with no queries stops matching any.
// The fake does no matching of its own, so it cannot share a mistake with the code under test.
func (o *OSV) Add(record string, matches ...string) {
	defer o.lock()()
	var parsed struct{ ID, Withdrawn string }
	hosttest.Must(o.t, json.Unmarshal([]byte(record), &parsed))
	o.records[parsed.ID] = record
	for _, query := range matches {
		for _, key := range []string{query, query[:strings.LastIndexByte(query, '@')+1]} {
			if !slices.Contains(o.matches[key], parsed.ID) {
				o.matches[key] = append(o.matches[key], parsed.ID)
			}
		}
	}
	// OSV gives a withdrawn record only to those who name it.
	for key, ids := range o.matches {
		o.matches[key] = slices.DeleteFunc(ids, func(id string) bool { return id == parsed.ID && parsed.Withdrawn != "" && len(matches) == 0 })
	}
}

func (o *OSV) batch(w http.ResponseWriter, r *http.Request) {
	var batch struct {
		Queries []struct {
			Package   struct{ Ecosystem, Name string }
			Version   string
			PageToken string `json:"page_token"`
		}
	}
	valid := json.NewDecoder(r.Body).Decode(&batch) == nil && len(batch.Queries) <= 1000
	var results []object
	for _, q := range batch.Queries {
		valid = valid && (q.Package.Ecosystem == "npm" || q.Package.Ecosystem == "PyPI")
		result, from := object{}, number(q.PageToken)
		ids := o.matches[q.Package.Ecosystem+"/"+q.Package.Name+"@"+q.Version][from:]
		if len(ids) > 2 {
			ids, result["next_page_token"] = ids[:2], strconv.Itoa(from+2)
		}
		var vulns []object
		for _, id := range ids {
			changed := longAgo.AddDate(0, 0, -int(crc32.ChecksumIEEE([]byte(o.records[id]))%10000))
			vulns = append(vulns, object{"id": id, "modified": changed})
			result["vulns"] = vulns
		}
		results = append(results, result)
	}
	if !valid {
		reply(w, http.StatusBadRequest, object{"code": 3, "message": "Invalid query."})
		return
	}
	reply(w, http.StatusOK, object{"results": results})
}
