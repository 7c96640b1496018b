# AES-128 by table look-up, scheduled for the 21264. The state alternates between $1 to $4 and $5 to $8.
# The arguments are the plaintext in $16, the ciphertext in $17, the subkeys in $18 and the number of blocks in $19.

# What one column adds to the four sums. Only the upper pipelines extract bytes, and only the lower ones load.
.macro column tables, x, to0, to1, to2, to3
    extbl \x, 0, $22
    s4addq $22, \tables, $22
    extbl \x, 1, $23
    s4addq $23, \tables, $23

    extbl \x, 2, $24
    ldl $22, 0($22)
    extbl \x, 3, $25
    ldl $23, 1024($23)

    s4addq $24, \tables, $24
    ldl $24, 2048($24)
    s4addq $25, \tables, $25
    ldl $25, 3072($25)

    xor \to0, $22, \to0
    xor \to1, $23, \to1
    xor \to2, $24, \to2
    xor \to3, $25, \to3
.endm

.macro load_words from, offset, a, b, c, d
    ldl \a, \offset(\from)
    ldl \b, \offset+4(\from)
    ldl \c, \offset+8(\from)
    ldl \d, \offset+12(\from)
.endm

.macro round tables, number, a, b, c, d, w, x, y, z
    load_words $18, 16*\number, \w, \x, \y, \z
    column \tables, \a, \w, \z, \y, \x
    column \tables, \b, \x, \w, \z, \y
    column \tables, \c, \y, \x, \w, \z
    column \tables, \d, \z, \y, \x, \w
.endm

    .text
    .align 4
    .globl encrypt
    .ent encrypt
encrypt:
    ldgp $29, 0($27)
    lda $20, aes_round_tables
    lda $21, aes_last_tables
    .align 4
$Lblock:
    load_words $16, 0, $1, $2, $3, $4
    load_words $18, 0, $5, $6, $7, $8
    xor $1, $5, $1
    xor $2, $6, $2
    xor $3, $7, $3
    xor $4, $8, $4
    .irp number, 1, 3, 5, 7
    round $20, \number, $1, $2, $3, $4, $5, $6, $7, $8
    round $20, (\number+1), $5, $6, $7, $8, $1, $2, $3, $4
    .endr
    round $20, 9, $1, $2, $3, $4, $5, $6, $7, $8
    round $21, 10, $5, $6, $7, $8, $1, $2, $3, $4
    stl $1, 0($17)
    lda $16, 16($16)
    stl $2, 4($17)
    subq $19, 1, $19
    stl $3, 8($17)
    stl $4, 12($17)
    lda $17, 16($17)
    bne $19, $Lblock
    ret
    .end encrypt
