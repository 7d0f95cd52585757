/* The server's two clocks, in seconds since 1970. Safe on any thread. */
#ifndef MOTE_BASE_CLOCK_H
#define MOTE_BASE_CLOCK_H

/* The system's time, for what is stored. It jumps when that is set. */
double mote_wall_time(void);
/* For deadlines and viewers' clocks. It starts at the wall time, and never jumps. */
double mote_server_time(void);

#endif
