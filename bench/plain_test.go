package bench

import "encoding/json"

// The structs that a user of a decode-only library would write. They hold what the generated ones hold.

type plainBuild struct {
	Status        string   `json:"status"`
	Summary       string   `json:"summary"`
	Artifacts     []string `json:"artifacts"`
	Notes         string   `json:"notes_for_next_agent"`
	ChangedFiles  []string `json:"changed_files"`
	CommitMessage string   `json:"commit_message"`
}

type plainReview struct {
	Status    string   `json:"status"`
	Summary   string   `json:"summary"`
	Artifacts []string `json:"artifacts"`
	Notes     string   `json:"notes_for_next_agent"`
	Approved  bool     `json:"approved"`
	Findings  []struct {
		Requirement string `json:"requirement"`
		Met         bool   `json:"met"`
		Evidence    string `json:"evidence"`
	} `json:"findings"`
	Blocking []string `json:"blocking"`
}

type plainTurn struct {
	Skill   string `json:"skill"`
	State   string `json:"state"`
	Summary string `json:"summary"`
	Unit    struct {
		Type   string  `json:"type"`
		ID     *string `json:"id"`
		Issue  *int64  `json:"issue"`
		Branch *string `json:"branch"`
	} `json:"unit"`
	Phase struct {
		Current   *string `json:"current"`
		Total     *int64  `json:"total"`
		Completed *int64  `json:"completed"`
	} `json:"phase"`
	PR struct {
		Number     *int64  `json:"number"`
		URL        *string `json:"url"`
		HeadSHA    *string `json:"head_sha"`
		State      string  `json:"state"`
		MergeReady *bool   `json:"merge_ready"`
		CI         *string `json:"ci"`
	} `json:"pr"`
	Gates struct {
		Verification  *string `json:"verification"`
		ReviewPending *bool   `json:"review_pending"`
		AuditPending  *bool   `json:"audit_pending"`
	} `json:"gates"`
	Findings struct {
		FixNow []struct {
			Ref   string  `json:"ref"`
			Title string  `json:"title"`
			File  *string `json:"file"`
		} `json:"fix_now"`
		IssuesFiled       []int64 `json:"issues_filed"`
		Untriaged         int64   `json:"untriaged"`
		DecisionsRecorded int64   `json:"decisions_recorded"`
	} `json:"findings"`
	Blockers []struct {
		Kind   string `json:"kind"`
		Scope  string `json:"scope"`
		ID     string `json:"id"`
		Detail string `json:"detail"`
	} `json:"blockers"`
	Dependencies struct {
		Unmet      []string `json:"unmet"`
		BuildOrder []string `json:"build_order"`
	} `json:"dependencies"`
	Recommendations struct {
		ProductAudit bool    `json:"product_audit"`
		Reason       *string `json:"reason"`
	} `json:"recommendations"`
	NeedsInput *struct {
		Question string   `json:"question"`
		Options  []string `json:"options"`
	} `json:"needs_input"`
	Next struct {
		Recommended  string   `json:"recommended"`
		Alternatives []string `json:"alternatives"`
		Tier         string   `json:"tier"`
	} `json:"next"`
	Detail json.RawMessage `json:"detail"`
}
