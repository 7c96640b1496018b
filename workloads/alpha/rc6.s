# RC6, one block at a time, in $1 to $4.
.include "rc6.inc"

.macro start
    each_word ldl, $16, 0, $1, $2, $3, $4
    add_keys $2, $4, 0
.endm

.macro round number, a, b, c, d, unused:vararg
    multiply \b, \d, $20, $21
    finish \a, \c, $20, $21, \number
.endm

.macro end
    add_keys $1, $3, 168
    each_word stl, $17, 0, $1, $2, $3, $4
.endm

rc6_function 1
