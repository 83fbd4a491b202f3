package cli

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"
)

// bindTimeLimit is the one reader of time limits: a bare number is milliseconds.
func bindTimeLimit(cmd *cobra.Command, into *time.Duration, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if _, err := strconv.ParseUint(text, 10, 64); err == nil {
			text += "ms"
		}
		if *into, err = time.ParseDuration(text); err != nil || *into <= 0 {
			return errors.New("give milliseconds above 0, or a time such as 10s")
		}
		return nil
	})
}

func bindServiceTimeout(cmd *cobra.Command, into *time.Duration) {
	bindTimeLimit(cmd, into, "timeout", "give up on a silent service after this `TIME`: milliseconds, or such as 10s (default 30s)")
}
