# Camellia-128 (RFC 3713) on 64 blocks, sliced by the byte: zmm0 to zmm15 each hold one byte of them all.
# rax points to the next subkey, whose bytes are a word each.
.set XOR3, 0x96                         # truth tables: a ^ b ^ c
.set XOR_OR, 0x1e                       # a ^ (b | c)

.macro interleave low, high, first, second
    vpunpcklbw zmm\low, zmm\first, zmm\second
    vpunpckhbw zmm\high, zmm\first, zmm\second
.endm

# Four perfect shuffles transpose 16 by 16 bytes. One macro goes to the upper registers, and the other back.
.macro shuffle_up
    interleave 16, 17, 0, 8
    interleave 18, 19, 1, 9
    interleave 20, 21, 2, 10
    interleave 22, 23, 3, 11
    interleave 24, 25, 4, 12
    interleave 26, 27, 5, 13
    interleave 28, 29, 6, 14
    interleave 30, 31, 7, 15
.endm
.macro shuffle_down
    interleave 0, 1, 16, 24
    interleave 2, 3, 17, 25
    interleave 4, 5, 18, 26
    interleave 6, 7, 19, 27
    interleave 8, 9, 20, 28
    interleave 10, 11, 21, 29
    interleave 12, 13, 22, 30
    interleave 14, 15, 23, 31
.endm

.macro sbox to, from, byte, before, after
    vpxord zmm\to, zmm\from, dword ptr [rax + 4*\byte]{1to16}
    vgf2p8affineqb zmm\to, zmm\to, qword ptr [rip + .L\before]{1to8}, \before\()_constant
    vgf2p8affineinvqb zmm\to, zmm\to, qword ptr [rip + .L\after]{1to8}, \after\()_constant
.endm

# Two bytes of the P-function, which share four of their terms.
.macro mix first, first_a, first_b, second, second_a, shared_a, shared_b, shared_c, shared_d
    vpxord zmm24, zmm\shared_a, zmm\shared_b
    vpternlogd zmm24, zmm\shared_c, zmm\shared_d, XOR3
    vpternlogd zmm\second, zmm24, zmm\second_a, XOR3
    vpternlogd zmm\first, zmm\first_a, zmm\first_b, XOR3
    vpxord zmm\first, zmm\first, zmm24
.endm

# y ^= F(x). The S-boxes' results are in zmm16 to zmm23.
.macro round x0, x1, x2, x3, x4, x5, x6, x7, y0, y1, y2, y3, y4, y5, y6, y7
    sbox 16, \x0, 0, before1, after1
    sbox 17, \x1, 1, before1, after2
    sbox 18, \x2, 2, before1, after3
    sbox 19, \x3, 3, before4, after1
    sbox 20, \x4, 4, before1, after2
    sbox 21, \x5, 5, before1, after3
    sbox 22, \x6, 6, before4, after1
    sbox 23, \x7, 7, before1, after1
    mix \y0, 18, 19, \y4, 17, 16, 21, 22, 23
    mix \y1, 16, 19, \y5, 18, 17, 20, 22, 23
    mix \y2, 16, 17, \y6, 19, 18, 20, 21, 23
    mix \y3, 17, 18, \y7, 16, 19, 20, 21, 22
    add rax, 32
.endm

.macro rotate_in to, byte, next_byte
    vpaddb zmm24, zmm\byte, zmm\byte
    vgf2p8affineqb zmm25, zmm\next_byte, qword ptr [rip + .Ltop_bit]{1to8}, 0
    vpternlogd zmm\to, zmm24, zmm25, XOR3
.endm

# The two steps of FL: right ^= (left & key) <<< 1, and left ^= right | key.
.macro and_step key, left0, left1, left2, left3, right0, right1, right2, right3
    vpandd zmm16, zmm\left0, dword ptr [rax + \key]{1to16}
    vpandd zmm17, zmm\left1, dword ptr [rax + \key + 4]{1to16}
    vpandd zmm18, zmm\left2, dword ptr [rax + \key + 8]{1to16}
    vpandd zmm19, zmm\left3, dword ptr [rax + \key + 12]{1to16}
    rotate_in \right0, 16, 17
    rotate_in \right1, 17, 18
    rotate_in \right2, 18, 19
    rotate_in \right3, 19, 16
.endm
.macro or_step key, left0, left1, left2, left3, right0, right1, right2, right3
    vpternlogd zmm\left0, zmm\right0, dword ptr [rax + \key + 16]{1to16}, XOR_OR
    vpternlogd zmm\left1, zmm\right1, dword ptr [rax + \key + 20]{1to16}, XOR_OR
    vpternlogd zmm\left2, zmm\right2, dword ptr [rax + \key + 24]{1to16}, XOR_OR
    vpternlogd zmm\left3, zmm\right3, dword ptr [rax + \key + 28]{1to16}, XOR_OR
.endm

begin_function camellia_gfni            # (plaintext, ciphertext, subkeys, blocks)
    .p2align 4
.Lbatch:
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vmovdqu64 zmm\i, [rdi + 64*\i]
    .endr
    .rept 2
    shuffle_up
    shuffle_down
    .endr
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vpxord zmm\i, zmm\i, dword ptr [rdx + 4*\i]{1to16}
    .endr
    lea rax, [rdx + 64]
    mov r8d, 3
.Lsix_rounds:
    .rept 3
    round 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    round 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7
    .endr
    sub r8d, 1
    jz .Lwhiten
    and_step 0, 0, 1, 2, 3, 4, 5, 6, 7
    or_step 0, 0, 1, 2, 3, 4, 5, 6, 7
    or_step 32, 8, 9, 10, 11, 12, 13, 14, 15
    and_step 32, 8, 9, 10, 11, 12, 13, 14, 15
    add rax, 64
    jmp .Lsix_rounds
.Lwhiten:                               # the halves change places
    vpxord zmm16, zmm8, dword ptr [rax + 0]{1to16}
    vpxord zmm17, zmm9, dword ptr [rax + 4]{1to16}
    vpxord zmm18, zmm10, dword ptr [rax + 8]{1to16}
    vpxord zmm19, zmm11, dword ptr [rax + 12]{1to16}
    vpxord zmm20, zmm12, dword ptr [rax + 16]{1to16}
    vpxord zmm21, zmm13, dword ptr [rax + 20]{1to16}
    vpxord zmm22, zmm14, dword ptr [rax + 24]{1to16}
    vpxord zmm23, zmm15, dword ptr [rax + 28]{1to16}
    vpxord zmm24, zmm0, dword ptr [rax + 32]{1to16}
    vpxord zmm25, zmm1, dword ptr [rax + 36]{1to16}
    vpxord zmm26, zmm2, dword ptr [rax + 40]{1to16}
    vpxord zmm27, zmm3, dword ptr [rax + 44]{1to16}
    vpxord zmm28, zmm4, dword ptr [rax + 48]{1to16}
    vpxord zmm29, zmm5, dword ptr [rax + 52]{1to16}
    vpxord zmm30, zmm6, dword ptr [rax + 56]{1to16}
    vpxord zmm31, zmm7, dword ptr [rax + 60]{1to16}
    .rept 2
    shuffle_down
    shuffle_up
    .endr
    .irp i, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    vmovdqu64 [rsi + 64*(\i - 16)], zmm\i
    .endr
    add rdi, 1024
    add rsi, 1024
    sub rcx, 64
    ja .Lbatch
    vzeroupper
end_function camellia_gfni
