# RC6, two blocks at a time, in $1 to $4 and $5 to $8. The second is half a round behind the first.
.include "rc6.inc"

.macro start
    each_word ldl, $16, 0, $1, $2, $3, $4
    add_keys $2, $4, 0
    multiply $2, $4, $20, $21
    each_word ldl, $16, 16, $5, $6, $7, $8
    add_keys $6, $8, 0
.endm

.macro round number, a, b, c, d, e, f, g, h
    multiply \f, \h, $0, $27
    finish \a, \c, $20, $21, \number
    .if \number < 20
    multiply \c, \a, $20, $21
    .endif
    finish \e, \g, $0, $27, \number
.endm

.macro end
    add_keys $1, $3, 168
    each_word stl, $17, 0, $1, $2, $3, $4
    add_keys $5, $7, 168
    each_word stl, $17, 16, $5, $6, $7, $8
.endm

rc6_function 2
