package hook

import (
	"cmp"
	"fmt"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/runtime/trace"
)

// tracePointer is the record with the path of the trace that the hook last wrote to, if that is
// not the default one.
const tracePointer = "path"

func pointerIn(folder state.Folder) state.Entry { return folder.Entry(state.Sessions, "trace") }

// lastTrace returns the trace that the hook last wrote to for a state folder's checkout.
func lastTrace(folder state.Folder) string {
	var named string
	_ = pointerIn(folder).Read(tracePointer, &named) // The default trace has no pointer.
	return cmp.Or(named, folder.Trace())
}

// FindTrace returns the trace that the hook writes for the checkout that holds dir.
func FindTrace(dir string) (string, error) {
	at, err := checkoutOf(dir)
	if err != nil {
		return "", err
	}
	folder, err := state.Of(at.top)
	if err != nil {
		return "", err
	}
	name := lastTrace(folder)
	if !exists(name) {
		return "", fmt.Errorf("the hook has written no trace for %s (there is no %s); "+
			"name a trace, or install the hook with envgen setup", at.top, name)
	}
	return name, nil
}

// openTrace opens a trace, and makes it the one that FindTrace returns for the checkout at top.
func openTrace(name, top string) (*trace.Writer, error) {
	folder, err := state.Of(top)
	if err != nil {
		return nil, err
	}
	if err := folder.Create(); err != nil {
		return nil, err
	}
	writer, err := trace.Open(name)
	if err != nil {
		return nil, err
	}
	pointer := pointerIn(folder)
	switch name {
	case lastTrace(folder):
		pointer.Touch()
		return writer, nil
	case folder.Trace(): // It needs no pointer, so the checkout can be moved.
		return writer, pointer.Remove()
	}
	return writer, pointer.Write(tracePointer, name)
}
