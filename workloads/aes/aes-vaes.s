# AES-128 with VAES: four blocks in each of zmm0 to zmm7, and the round keys in zmm16 to zmm26.
.intel_syntax noprefix
.include "../common/function.inc"

.macro round op, key
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    \op zmm\n, zmm\n, zmm\key
    .endr
.endm

begin_function aes_vaes                 # (plaintext, ciphertext, subkeys, blocks)
    .irp key, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26
    vbroadcasti32x4 zmm\key, [rdx + 16*(\key - 16)]
    .endr
    .p2align 4
.Lbatch:
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    vpxorq zmm\n, zmm16, [rdi + 64*\n]
    .endr
    .irp key, 17, 18, 19, 20, 21, 22, 23, 24, 25
    round vaesenc, \key
    .endr
    round vaesenclast, 26
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    vmovdqu64 [rsi + 64*\n], zmm\n
    .endr
    add rdi, 512
    add rsi, 512
    sub rcx, 32
    ja .Lbatch
    vzeroupper
end_function aes_vaes
