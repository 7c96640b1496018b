imul rax, rbx, 3
add rcx, rax
mov rsi, 5
add rdx, rsi
