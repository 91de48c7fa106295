#!/bin/sh
# Stands in for a C compiler or archiver. For MSVC the `cc` crate looks for the library afterwards.
for argument; do
  case $argument in -out:*) : >"${argument#-out:}" ;; esac
done
