package main

// A fault is one way to disturb a round.
type fault struct {
	name  string
	fits  func(cell) bool
	needs need
	early bool // see newRound
	// strike reports whether the fault is proved to have struck while records were left to write.
	strike func(*round) bool
}

// A need is what a fault asks of its trial.
type need int

const (
	twoInstances need = iota + 1
	smallDisk
	ownDatabase
	ownBroker
)

// tries is how many lots a fault may miss before the trial goes on without it.
const tries = 6

// suffer has each fault that fits the cell strike once.
func (t *trial) suffer(faults ...fault) {
	for _, f := range faults {
		for try := 0; f.fits(t.cell) && try < tries && !t.attempt(f); try++ {
			if try == tries-1 {
				t.countMiss(f.name, t.cell)
			}
		}
	}
}

func (t *trial) attempt(f fault) (struck bool) {
	r := t.newRound(f.early)
	t.log.Print("fault: ", f.name)
	struck = f.strike(r)
	t.log.Print("struck: ", struck)
	if r.finish(); struck {
		t.count(f.name, t.cell)
	}
	return struck
}

func anywhere(cell) bool { return true }

func overWire(c cell) bool { return !c.embedded() }

func fromBroker(c cell) bool {
	return c.from == "jetstream" || c.from == "kafka" || c.from == "rabbitmq"
}

func defers(c cell) bool { return c.from == "deferred" }

// at makes a fault of what is done at a step, which that has to release.
func at(aim func(*round) aim, do func(*round, *step)) func(*round) bool {
	return func(r *round) bool {
		s := r.hold(aim(r))
		if s != nil {
			do(r, s)
		}
		return s != nil
	}
}

func atCommit(a aim) func(*round) aim { return func(r *round) aim { return r.someCommit(a) } }

func someMessage(r *round) aim { return after(r.somewhere(), wireMessage) }
