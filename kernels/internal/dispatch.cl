// The nearest thing to an empty kernel that still proves that it ran: one store.
kernel void mark(global uint* marks, uint ticket) { marks[get_global_id(0)] = ticket; }

#define TIMES_4(step) step step step step

// Counts up 256 in each turn. The compiler does not know that `one` is 1, so every step waits for the one before.
// Turns are long because llvmpipe leaves any loop after 65535 of them.
kernel void spin(global uint* marks, uint ticket, uint turns, uint one) {
  for (uint turn = 0; turn < turns; ++turn) {
    TIMES_4(TIMES_4(TIMES_4(TIMES_4(ticket = ticket * one + one;))))
  }
  marks[get_global_id(0)] = ticket;
}
