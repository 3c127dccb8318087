#!/bin/sh
# Answers for the first address, and breaks off in the second.
printf 'fakeFunction\n/fake/dir/file.c:12:0\n\ncutShort\n/fake'
