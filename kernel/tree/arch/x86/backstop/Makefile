# SPDX-License-Identifier: GPL-2.0

obj-y += trap.o
obj-$(CONFIG_BACKSTOP_SHADOWSTACK) += shadow_map.o
obj-$(CONFIG_BACKSTOP_XOM) += code_check.o code_map.o code_read.o
obj-$(CONFIG_BACKSTOP_RETURNS) += returns.o
ifdef CONFIG_EXECMEM
obj-$(CONFIG_BACKSTOP_XOM) += code_execmem.o
endif
ifdef CONFIG_MODULES
obj-$(CONFIG_BACKSTOP_XOM) += code_modules.o
endif

# A function cannot return once its own key has changed.
BACKSTOP_DIVERSIFY_returns.o := n
# This has what the readers of code call, so it cannot be one of them.
BACKSTOP_XOM_code_read.o := n
