# AES-128. The subkeys are slices too, with the S-box's constant in all but the first.
.set BLOCK, 16*SLICED_BYTE
.set KEY_BYTE, 8*KEY_SLICE
.set SHIFTED, STATE + BLOCK
.set ROUNDS_LEFT, LOCALS

.macro add_round_key to, from
    .irp i, 0, 2, 4, 6, 8, 10, 12, 14
    xor_word \to+\i*SLICED_BYTE, \from+\i*SLICED_BYTE, r15+\i*KEY_BYTE
    .endr
.endm

# `from` and `to` are the places in the frame that hold the addresses of the slices.
.macro encrypt_batch from, to
    mov r15, [rsp + SUBKEYS]
    mov r14, [rsp + \from]
    add_round_key rsp+STATE, r14
    mov dword ptr [rsp + ROUNDS_LEFT], 10
    .p2align 4
1:  add r15, 16*KEY_BYTE

    # SubBytes. ShiftRows costs nothing: byte i comes from byte 5i mod 16.
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    sbox rsp+SHIFTED+\i*SLICED_BYTE, rsp+STATE+((5*\i)&15)*SLICED_BYTE
    .endr
    sub dword ptr [rsp + ROUNDS_LEFT], 1
    jz 2f

    .irp i, 0, 4, 8, 12
    mix_column rsp+STATE+\i*SLICED_BYTE, rsp+SHIFTED+\i*SLICED_BYTE, r15+\i*KEY_BYTE
    .endr
    jmp 1b

2:  mov r14, [rsp + \to]
    add_round_key r14, rsp+SHIFTED
.endm
