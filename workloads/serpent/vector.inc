# Four blocks in four XMM registers, each with the same word of every block.
.set KEY_WORD, 16

.macro mix to, from
    pxor \to, \from
.endm

.macro rotate x, count, spare
    movdqa \spare, \x
    pslld \x, \count
    psrld \spare, 32 - \count
    por \x, \spare
.endm

.macro shifted_copy to, from, count
    movdqa \to, \from
    pslld \to, \count
.endm

# Takes the rows of a 4 by 4 matrix in a, b, c and d, and leaves its columns in a, b, t and d.
.macro transpose a, b, c, d, t, u
    movdqa \t, \a
    movdqa \u, \c
    punpckldq \a, \b
    punpckhdq \t, \b
    punpckldq \c, \d
    punpckhdq \u, \d
    movdqa \b, \a
    movdqa \d, \t
    punpcklqdq \a, \c
    punpckhqdq \b, \c
    punpcklqdq \t, \u
    punpckhqdq \d, \u
.endm
