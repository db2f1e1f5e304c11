package spec

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

// Listing is what a registry shows of the npm or the Python package. Any of it may be empty.
type Listing struct {
	Description string
	// License is an SPDX expression, or UNLICENSED.
	License string
	// Repository is the address of the source.
	Repository string
}

// ListingOf returns a target's listing, with the spec's own for what the target leaves out. The
// description is one line.
func (s *Spec) ListingOf(target Target) Listing {
	return Listing{
		Description: strings.Join(strings.Fields(cmp.Or(target.Listing.Description, s.Doc)), " "),
		License:     cmp.Or(target.Listing.License, s.listing.License),
		Repository:  cmp.Or(target.Listing.Repository, s.listing.Repository),
	}
}

// licenseSyntax takes identifiers that are joined as SPDX joins them. The registries know which exist.
var licenseSyntax = regexp.MustCompile(`^\(*[A-Za-z0-9.-]+\+?\)*( (AND|OR|WITH) \(*[A-Za-z0-9.-]+\+?\)*)*$`)

func (r *reader) readListing(m mapping) Listing {
	listing := Listing{Description: r.prose(m.get("description"))}
	if license, ok := r.text(m.get("license")); ok {
		listing.License = license
		if !licenseSyntax.MatchString(license) || strings.Count(license, "(") != strings.Count(license, ")") {
			r.report(at(m.get("license")), "bad_value", "%s is not an SPDX license expression", quote(license)).
				hint("write one such as MIT or Apache-2.0 OR MIT, or UNLICENSED for a private package")
		}
	}
	if repository, ok := r.text(m.get("repository")); ok {
		listing.Repository = repository
		r.checkRepository(m.get("repository"))
	}
	return listing
}

func (r *reader) checkRepository(n *node) {
	address, err := url.Parse(n.Text)
	switch {
	case err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Host == "":
		r.report(at(n), "bad_value", "%s is not the web address of a repository", quote(n.Text)).
			hint("write one such as https://example.com/acme/contracts")
	case address.User != nil:
		r.report(at(n), "bad_value", "the repository's address has a user name or a password, which would be published").
			hint("remove what comes before the @")
	}
}
