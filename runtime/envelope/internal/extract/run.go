package extract

// isAt reports whether the byte at pos is one of the set's. The sets are so short that a loop is
// faster than a call of strings.IndexByte.
func isAt(text string, pos int, set string) bool {
	if pos < 0 || pos >= len(text) {
		return false
	}
	for i := range len(set) {
		if set[i] == text[pos] {
			return true
		}
	}
	return false
}

// runEnd returns the end of the run of the set's bytes that starts at pos.
func runEnd(text string, pos int, set string) int {
	for isAt(text, pos, set) {
		pos++
	}
	return pos
}

// runStart returns the start of the run of the set's bytes that ends at pos.
func runStart(text string, pos int, set string) int {
	for isAt(text, pos-1, set) {
		pos--
	}
	return pos
}

// isLetterAt reports an ASCII letter at pos.
func isLetterAt(text string, pos int) bool {
	return pos >= 0 && pos < len(text) && 'a' <= text[pos]|0x20 && text[pos]|0x20 <= 'z'
}

// wordEnd returns the end of the run of letters and others that starts at pos.
func wordEnd(text string, pos int, others string) int {
	for isLetterAt(text, pos) || isAt(text, pos, others) {
		pos++
	}
	return pos
}

// wordStart returns the start of the run of letters and others that ends at pos.
func wordStart(text string, pos int, others string) int {
	for isLetterAt(text, pos-1) || isAt(text, pos-1, others) {
		pos--
	}
	return pos
}
