#!/bin/sh
# Writes the built-in model, its four updates and the detector to the current folder.
set -eu
trainer=$1 data=$2

"$trainer" -q train "$data/lab.csv" --target state --model tree --blob 1K -o deployed.json
"$trainer" -q export model.bin --from deployed.json
"$trainer" -q export model.h --from deployed.json --names

"$trainer" -q train "$data/lab.csv" "$data/field.csv" --like deployed.json -o new.json
"$trainer" -q export good.bin --from new.json --with-vectors

head -c $(($(wc -c < good.bin) / 2)) good.bin > half-written.bin
{ head -c 40 good.bin; printf 'oops'; tail -c +45 good.bin; } > damaged.bin
"$trainer" -q train "$data/lab.csv" --target state --features rpm --model tree -o other.json
"$trainer" -q export other-sensors.bin --from other.json --with-vectors

"$trainer" -q train "$data/motor.csv" --anomaly -o detector.json
"$trainer" -q export detector.h --from detector.json
