# SPDX-License-Identifier: GPL-2.0
"""Checks a kernel that test.sh has built, and boots it for the other tests."""
