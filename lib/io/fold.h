/* Comparing text as people read it. */
#pragma once

/* Moves past one character, and returns a code below 0x1000 that is the same in either letter case,
 * for an accent stored apart, and for a no-break space and a plain one. It knows ASCII, Latin-1,
 * and the basic Greek and Cyrillic alphabets. At the terminator it returns 0 and stays. */
unsigned ppr_fold(const char **text);
