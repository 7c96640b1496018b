# A block in four 32-bit registers.
.set KEY_WORD, 4

.macro mix to, from
    xor \to, \from
.endm

.macro rotate x, count, spare
    rol \x, \count
.endm

.macro shifted_copy to, from, count
    mov \to, \from
    shl \to, \count
.endm
