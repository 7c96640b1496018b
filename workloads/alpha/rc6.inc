# RC6 for the 21264, in steps that two blocks can take in turns. The arguments are the plaintext in $16, the
# ciphertext in $17, the subkeys in $18 and the number of blocks in $19.

# t and u become the products b(2b + 1) and d(2d + 1).
.macro multiply b, d, t, u
    addl \b, \b, \t
    addl \d, \d, \u
    addl \t, 1, \t
    addl \u, 1, \u
    mull \t, \b, \t
    mull \u, \d, \u
.endm

# Rotating a product left by 5 brings its top five bits down, and those are the count of the other word's rotation.
# A word is rotated by shifting it within 64 bits, and joining the halves.
.macro finish a, c, t, u, round
    zapnot \t, 15, \t
    zapnot \u, 15, \u
    s8addq \t, 0, $22
    srl \t, 27, \t
    s8addq \u, 0, $23
    srl \u, 27, \u
    s4addq $22, \t, $22
    s4addq $23, \u, $23
    xor \a, $22, \a
    xor \c, $23, \c
    zapnot \a, 15, \a
    ldl $24, 8*\round($18)
    zapnot \c, 15, \c
    ldl $25, 8*\round+4($18)
    sll \a, \u, \a
    sll \c, \t, \c
    srl \a, 32, $22
    addl \a, $24, \a
    srl \c, 32, $23
    addl \c, $25, \c
    addl \a, $22, \a
    addl \c, $23, \c
.endm

.macro add_keys x, y, offset
    ldl $24, \offset($18)
    ldl $25, \offset+4($18)
    addl \x, $24, \x
    addl \y, $25, \y
.endm

.macro each_word op, pointer, offset, a, b, c, d
    \op \a, \offset(\pointer)
    \op \b, \offset+4(\pointer)
    \op \c, \offset+8(\pointer)
    \op \d, \offset+12(\pointer)
.endm

# The file that includes this defines `start`, `round` and `end`. `round` is given the places of a, b, c and d.
.macro rc6_function batch
    .text
    .align 4
    .globl encrypt
    .ent encrypt
encrypt:
$Lblocks:
    start
    .irp first, 1, 5, 9, 13, 17
    round \first, $1, $2, $3, $4, $5, $6, $7, $8
    round (\first+1), $2, $3, $4, $1, $6, $7, $8, $5
    round (\first+2), $3, $4, $1, $2, $7, $8, $5, $6
    round (\first+3), $4, $1, $2, $3, $8, $5, $6, $7
    .endr
    end
    lda $16, 16*\batch($16)
    lda $17, 16*\batch($17)
    subq $19, \batch, $19
    bne $19, $Lblocks
    ret
    .end encrypt
.endm
