package express

import "time"

// deadline moves a connection's timer only now and then, at the price of ringing up to a moment late.
type deadline struct {
	set   func(time.Time) error
	rings time.Time
}

func (d *deadline) move(to time.Time) error {
	if late := d.rings.Sub(to); late >= 0 && late <= moment {
		return nil
	}
	d.rings = to.Add(moment)
	return d.set(d.rings)
}
