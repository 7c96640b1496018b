# Two blocks in four MMX registers, each with the same word of both blocks.
.set KEY_WORD, 8

.macro mix to, from
    pxor \to, \from
.endm

.macro rotate x, count, spare
    movq \spare, \x
    pslld \x, \count
    psrld \spare, 32 - \count
    por \x, \spare
.endm

.macro shifted_copy to, from, count
    movq \to, \from
    pslld \to, \count
.endm
