def test_an_event_reaches_the_listeners_on_its_own_emitter(check):
    check("""
#- a.ts
import { EventEmitter } from 'node:events';
const bus = new EventEmitter(), other = new EventEmitter();
enum Events { Closed }
function log() {}
function listen(door: Door) {
  bus.on('saved', log).on(Events.Closed, () => {});
  door.once('saved', door.lock.bind(door));
}
class Door extends EventEmitter {
  lock() {}
  save() {
    this.emit('saved');
// ^ likely calls Door.lock
    bus.emit('saved');
// ^ likely calls log
    bus.emit(Events.Closed);
// ^ likely calls listen
    other.emit('saved');
// ^ nothing
  }
}
""")
