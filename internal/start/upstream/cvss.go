package upstream

import (
	"math"
	"strings"
)

// cvss3 computes the base score of a CVSS 3.0 or 3.1 vector, by the equations of the 3.1 specification.
func cvss3(vector string) (base float64, ok bool) {
	if !strings.HasPrefix(vector, "CVSS:3.") {
		return 0, false
	}
	metrics := map[string]string{}
	for part := range strings.SplitSeq(vector, "/") {
		metric, value, _ := strings.Cut(part, ":")
		metrics[metric] = value
	}
	ok = true
	weight := func(metric, values string, weights ...float64) float64 {
		at := strings.Index(values, metrics[metric])
		if at < 0 || len(metrics[metric]) != 1 {
			ok = false
			return 0
		}
		return weights[at]
	}
	spared := func(metric string) float64 { return 1 - weight(metric, "HLN", 0.56, 0.22, 0) }
	harm := 1 - spared("C")*spared("I")*spared("A")
	impact, privileges := 6.42*harm, weight("PR", "NLH", 0.85, 0.62, 0.27)
	if metrics["S"] == "C" {
		impact, privileges = 7.52*(harm-0.029)-3.25*math.Pow(harm-0.02, 15), weight("PR", "NLH", 0.85, 0.68, 0.5)
	}
	ease := 8.22 * privileges * weight("AV", "NALP", 0.85, 0.62, 0.55, 0.2) * weight("AC", "LH", 0.77, 0.44) * weight("UI", "NR", 0.85, 0.62)
	total := min(weight("S", "UC", 1, 1.08)*(impact+ease), 10)
	if impact <= 0 {
		return 0, ok
	}
	return math.Ceil(math.Round(total*1e5)/1e4) / 10, ok
}

func cvssLabel(base float64) string {
	switch {
	case base >= 9:
		return "critical"
	case base >= 7:
		return "high"
	case base >= 4:
		return "medium"
	}
	return "low"
}
