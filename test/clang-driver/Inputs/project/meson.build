project('sample', 'c', 'cpp', default_options: ['werror=true'])

cc = meson.get_compiler('c')
assert(cc.get_id() == 'clang')
assert(cc.has_header('stdio.h'))
assert(cc.has_function('puts'))
assert(cc.has_argument('-Wshadow'))
message('Macro:', cc.get_define('__SANITIZE_SHADOWSTACK__'))

archive = static_library('archive', 'library.c', 'constant.S')
shared = shared_library('shared', 'library.cpp')
executable('uses-archive', 'main.c', link_with: archive)
executable('uses-shared', 'main.c', link_with: shared)
