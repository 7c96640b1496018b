imul rax, rbx, 3
add rcx, rax
mov rax, 5
add rdx, rax
