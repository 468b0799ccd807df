package record

import "unicode/utf8"

// Names numbers the field names of one batch, for formats whose records name
// their own fields.
type Names struct {
	List    []string
	numbers map[string]uint16
}

// Reset forgets the names, for a new batch.
func (n *Names) Reset() {
	n.List = nil // the last batch still has it
	clear(n.numbers)
}

// Number returns the name's place in List, adding it if it is new.
func (n *Names) Number(name []byte) uint16 {
	number, found := n.numbers[string(name)]
	if !found {
		if n.numbers == nil {
			n.numbers = map[string]uint16{}
		}
		number = uint16(len(n.List))
		n.List = append(n.List, string(name))
		n.numbers[n.List[number]] = number
	}
	return number
}

// Fault refuses a name that is not text, from which a column would get a mangled one.
func (n *Names) Fault(number uint16) *Fault {
	if utf8.ValidString(n.List[number]) {
		return nil
	}
	return Unreadable("a field's name is not UTF-8", "%s; name the file's encoding with --encoding", Quote([]byte(n.List[number])))
}

// Crowded reports whether the batch should end, to leave the next record room for its names.
func (n *Names) Crowded() bool { return len(n.List) > MaxNames }
