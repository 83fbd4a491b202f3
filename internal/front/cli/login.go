package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/login"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
)

const usualLoginTime = 5 * time.Minute

type loginFlags struct {
	oauth.Request
	off, noBrowser bool
	// secretFlag is "true" for a bare --client-secret.
	secretFlag string
}

func (a *app) loginCommand() *cobra.Command {
	var f loginFlags
	cmd := &cobra.Command{
		Use:   "login [NAME|URL]",
		Short: "log in to a hosted server, or list the logins",
		Long: `Login does OAuth in your browser, and keeps the tokens encrypted. Cost, lock,
doctor, audit, smoke and run --url then use them; your clients' own logins are
separate. With no browser here, open the address elsewhere and paste the one
that it ends on.`,
		Example: `  mcpvet login linear
  mcpvet login https://mcp.example.com/mcp --store file
  mcpvet login slack --client-id ID --client-secret --callback-port 3118
  mcpvet login linear --off`,
		ValidArgsFunction: completeFrom(a.serverNames),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.login(cmd.Context(), args, f) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.off, "off", false, "revoke the login, and forget it")
	flags.StringVar(&f.ClientID, "client-id", "", "log in as the preregistered client with this `ID`")
	// A plain switch would quote a value that it refuses.
	flags.BoolFunc("client-secret", "read that client's secret from a prompt or stdin", func(value string) error {
		f.secretFlag = cmp.Or(value, "empty")
		return nil
	})
	flags.StringVar(&f.ClientMetadataURL, "client-metadata", "", "offer the client ID metadata document at this `URL`")
	flags.StringArrayVar(&f.Scopes, "scope", nil, "ask for this `SCOPE`, not those proposed (repeatable)")
	flags.IntVar(&f.CallbackPort, "callback-port", 0, "come back to http://localhost:`PORT`/callback")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "only print the address to open")
	flags.BoolVarP(&a.yes, "yes", "y", false, "ask nothing, and take the address of a project's entry")
	bindTimeLimit(cmd, &a.timeout, "timeout", "give up after this `TIME`: milliseconds, or such as 10s (default 5m)")
	bindStore(cmd, &f.Store)
	a.bindClient(cmd)
	for _, name := range []string{"client-id", "client-secret", "client-metadata", "scope", "callback-port"} {
		cmd.MarkFlagsMutuallyExclusive("off", name)
	}
	return with(cmd, a.bindPolicy, a.bindJSON, acceptNoSpawn)
}

func (f loginFlags) check(args []string) error {
	isForOne := f.off || f.secretFlag+f.ClientID+f.ClientMetadataURL != "" || len(f.Scopes) > 0 || f.CallbackPort != 0
	document, err := url.Parse(f.ClientMetadataURL)
	switch {
	case len(args) == 0 && isForOne:
		return usagef("give the server's NAME or URL")
	case len(args) > 1 || f.secretFlag != "" && f.secretFlag != "true":
		return usagef("give one NAME or URL; a client's secret comes from a prompt or stdin, never from an argument")
	case f.CallbackPort < 0 || f.CallbackPort > 65535:
		return usagef("--callback-port takes a port from 1 to 65535")
	case f.ClientMetadataURL != "" && (err != nil || document.Scheme != "https" || len(document.Path) < 2):
		return usagef("--client-metadata takes an https URL with a path")
	}
	return nil
}

func (a *app) login(ctx context.Context, args []string, f loginFlags) error {
	err := f.check(args)
	if err != nil {
		return err
	}
	inv, err := inventory.Open(a.Machine, a.selection)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return a.listLogins(ctx, inv)
	}
	subject, err := login.Find(ctx, inv, args[0])
	if err == nil && !f.off {
		err = a.checkLoginAllowed(subject)
	}
	if err == nil {
		err = a.agreeToAddress(subject)
	}
	if err != nil {
		return err
	}
	work := a.logIn
	if f.off {
		work = a.logOut
	}
	said, err := work(ctx, subject, f)
	switch {
	case said == "":
		return err
	case a.json:
		return cmp.Or(a.listLogins(ctx, inv), err)
	}
	return cmp.Or(a.print(a.Stdout.Wrap("", "  ", secret.Printable(said))), err)
}

func (a *app) listLogins(ctx context.Context, inv *inventory.Inventory) error {
	logins, damage := login.List(ctx, inv)
	if damage != nil && len(logins) == 0 && !a.json {
		// To say that there is none would be false.
		return damage
	}
	return cmp.Or(show(a, &report.Logins{Header: a.header("logins"), Logins: logins}, render.View.Logins), damage)
}

func (a *app) checkLoginAllowed(subject login.Subject) error {
	entry := subject.Entry
	if entry == nil {
		entry = inventory.Proposed(oauth.Shown(subject.URL), client.Portable{Transport: client.HTTP, URL: subject.URL})
	}
	judge, err := a.openJudgeOfOwn()
	if err != nil {
		return err
	}
	if reason, _ := judge.AgainstStart(entry); reason != "" {
		a.warn("%s is %s", entry.Label(), reason)
		return exitWith(exitFailed)
	}
	return nil
}

// agreeToAddress asks before a checkout's word is taken for where a name leads.
func (a *app) agreeToAddress(subject login.Subject) error {
	entry := subject.Entry
	if entry == nil || !entry.Checkout {
		return nil
	}
	a.warn("%s comes with the project (%s), and leads to %s", entry.Label(), a.Machine.Display(entry.File.File), oauth.Shown(subject.URL))
	if a.yes {
		return nil
	}
	if !a.Interactive {
		return usagef("there is no terminal to ask on; pass --yes if you trust that address")
	}
	agreed, err := a.ask("Do you trust that address?")
	if err == nil && !agreed {
		return exitWith(exitFailed)
	}
	return err
}

// requestOf lays the flags over the entry's settings. The entry's secret goes with no other client's id.
func (a *app) requestOf(ctx context.Context, subject login.Subject, f loginFlags) (request oauth.Request, err error) {
	request = subject.Request
	if f.ClientID != "" && f.ClientID != request.ClientID {
		request.ClientID, request.ClientSecret, request.RedirectURL, request.CallbackPort = f.ClientID, secret.Value{}, "", 0
	}
	if f.CallbackPort != 0 {
		request.CallbackPort, request.RedirectURL = f.CallbackPort, ""
	}
	if len(f.Scopes) > 0 {
		request.Scopes = strings.Fields(strings.Join(f.Scopes, " "))
	}
	last, _, _ := oauth.Find(subject.Machine, subject.URL) // a damaged one names no store
	request.Store = cmp.Or(f.Store, last.Store, grants.StoreInUse(subject.Machine), oauth.StoreInUse(subject.Machine), secret.InKeychain)
	request.ClientMetadataURL, request.Version = f.ClientMetadataURL, a.Version
	switch {
	case f.secretFlag == "":
		return request, nil
	case request.ClientID == "":
		return request, usagef("--client-secret needs --client-id")
	}
	request.ClientSecret, err = a.readSecret(ctx, "Client secret")
	if err == nil && request.ClientSecret.Reveal() == "" {
		err = usagef("the client's secret is empty")
	}
	return request, err
}

func (a *app) logIn(ctx context.Context, subject login.Subject, f loginFlags) (said string, err error) {
	request, err := a.requestOf(ctx, subject, f)
	if err != nil {
		return "", err
	}
	limit := cmp.Or(a.timeout, usualLoginTime)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s have passed; --timeout gives longer", limit))
	defer cancel()
	pasted := make(chan string)
	request.Person = oauth.Person{Pasted: pasted, Tell: func(text string) { a.warn("%s", text) }, Visit: func(address string) {
		lead := "Open this address in a browser:"
		if !f.noBrowser && login.Browse(a.Machine, address) {
			lead = "Log in in your browser. If it does not open, go to:"
		}
		// It is neither wrapped nor masked, so that it can be copied.
		fmt.Fprintf(a.Stderr, "%s\n\n%s\n\nIf that ends on a page that does not load, paste its address here.\n", lead, secret.Printable(address))
		go a.readPasted(ctx, pasted)
	}}
	record, err := oauth.Login(ctx, subject.Machine, request)
	if err != nil {
		return "", err
	}
	said = fmt.Sprintf("Logged in to %s. The tokens' key is in the %s store.", record.URL, record.Store)
	if !record.Renewable && !record.ExpiresAt.IsZero() {
		said += " The server does not renew this login, which ends at " + record.ExpiresAt.Format("2006-01-02 15:04 MST") + "."
	}
	return said, nil
}

func (a *app) readPasted(ctx context.Context, lines chan<- string) {
	defer close(lines)
	if a.Stdin == nil {
		return
	}
	for input := bufio.NewScanner(a.Stdin); input.Scan(); {
		select {
		case lines <- input.Text():
		case <-ctx.Done():
			return
		}
	}
}

// logOut fails, though the login is forgotten, where a revocation was on offer and did not happen.
func (a *app) logOut(ctx context.Context, subject login.Subject, _ loginFlags) (said string, outcome error) {
	records := subject.Records()
	if len(records) == 0 {
		return "There is no login to " + oauth.Shown(subject.URL) + ".", nil
	}
	said = "Revoked and forgot the login to "
	for _, record := range records {
		unrevoked, err := oauth.Logout(ctx, subject.Machine, record, a.Version)
		if err != nil {
			return "", err
		}
		if unrevoked != nil || record.Sealed == nil {
			said = "Forgot the login to "
		}
		if unrevoked != nil {
			a.warn("the login was not revoked, so end it in your account there: %v", unrevoked)
		}
		if unrevoked != nil && !errors.Is(unrevoked, oauth.ErrNoRevocation) {
			outcome = exitWith(exitFailed)
		}
	}
	return said + oauth.Shown(subject.URL) + ".", outcome
}
