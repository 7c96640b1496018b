# ChaCha20 (RFC 8439) in AVX-512, on sixteen consecutive blocks: zmm0 to zmm15 each hold one word of them all.
.intel_syntax noprefix
.include "../common/function.inc"

.section .rodata
.p2align 6
.Llanes:
    .long 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
.Lsixteen:
    .long 16

.macro step count, a, b, d
    vpaddd zmm\a, zmm\a, zmm\b
    vpxord zmm\d, zmm\d, zmm\a
    vprold zmm\d, zmm\d, \count
.endm

# One step of each of four quarter rounds.
.macro steps count, a0, b0, d0, a1, b1, d1, a2, b2, d2, a3, b3, d3
    step \count, \a0, \b0, \d0
    step \count, \a1, \b1, \d1
    step \count, \a2, \b2, \d2
    step \count, \a3, \b3, \d3
.endm

.macro round b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3
    steps 16, 0, \b0, \d0, 1, \b1, \d1, 2, \b2, \d2, 3, \b3, \d3
    steps 12, \c0, \d0, \b0, \c1, \d1, \b1, \c2, \d2, \b2, \c3, \d3, \b3
    steps 8, 0, \b0, \d0, 1, \b1, \d1, 2, \b2, \d2, 3, \b3, \d3
    steps 7, \c0, \d0, \b0, \c1, \d1, \b1, \c2, \d2, \b2, \c3, \d3, \b3
.endm

# Afterwards, piece i of the j-th register is this row of block 4i + j.
.macro transpose_row w0, w1, w2, w3
    vpunpckldq zmm16, zmm\w0, zmm\w1
    vpunpckhdq zmm17, zmm\w0, zmm\w1
    vpunpckldq zmm18, zmm\w2, zmm\w3
    vpunpckhdq zmm19, zmm\w2, zmm\w3
    vpunpcklqdq zmm\w0, zmm16, zmm18
    vpunpckhqdq zmm\w1, zmm16, zmm18
    vpunpcklqdq zmm\w2, zmm17, zmm19
    vpunpckhqdq zmm\w3, zmm17, zmm19
.endm

.macro encrypt block, first_rows, last_rows, pieces
    vshufi32x4 zmm20, zmm\first_rows, zmm\last_rows, \pieces
    vpxord zmm20, zmm20, [rdi + 64*(\block)]
    vmovdqu32 [rsi + 64*(\block)], zmm20
.endm

# Puts together the rows of blocks j, j + 4, j + 8 and j + 12.
.macro encrypt_four j, row1, row2, row3
    vshufi32x4 zmm16, zmm\j, zmm\row1, 0x44
    vshufi32x4 zmm17, zmm\j, zmm\row1, 0xee
    vshufi32x4 zmm18, zmm\row2, zmm\row3, 0x44
    vshufi32x4 zmm19, zmm\row2, zmm\row3, 0xee
    encrypt \j, 16, 18, 0x88
    encrypt \j+4, 16, 18, 0xdd
    encrypt \j+8, 17, 19, 0x88
    encrypt \j+12, 17, 19, 0xdd
.endm

begin_function chacha20_x16             # (plaintext, ciphertext, state, blocks)
    vpbroadcastd zmm31, dword ptr [rdx + 48]
    vpaddd zmm31, zmm31, [rip + .Llanes]    # the block counters
    add [rdx + 48], ecx
    .p2align 4
.Lbatch:
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14, 15
    vpbroadcastd zmm\i, dword ptr [rdx + 4*\i]
    .endr
    vmovdqa32 zmm12, zmm31
    mov eax, 10
    .p2align 4
.Ldouble_round:
    round 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    round 5, 6, 7, 4, 10, 11, 8, 9, 15, 12, 13, 14
    sub eax, 1
    jnz .Ldouble_round
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14, 15
    vpaddd zmm\i, zmm\i, dword ptr [rdx + 4*\i]{1to16}
    .endr
    vpaddd zmm12, zmm12, zmm31
    transpose_row 0, 1, 2, 3
    transpose_row 4, 5, 6, 7
    transpose_row 8, 9, 10, 11
    transpose_row 12, 13, 14, 15
    encrypt_four 0, 4, 8, 12
    encrypt_four 1, 5, 9, 13
    encrypt_four 2, 6, 10, 14
    encrypt_four 3, 7, 11, 15
    vpaddd zmm31, zmm31, dword ptr [rip + .Lsixteen]{1to16}
    add rdi, 1024
    add rsi, 1024
    sub rcx, 16
    ja .Lbatch
    vzeroupper
end_function chacha20_x16
