# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_BACKSTOP_SHADOWSTACK) += shadow_map.o shadow_trap.o
