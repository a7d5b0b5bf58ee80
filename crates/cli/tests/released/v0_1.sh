#!/bin/sh
# A script that a user could have written against the first release. It runs in an empty folder.
set -eu
has() {
  answer=$(cat)
  for key in "$@"; do
    case $answer in *"$key"*) ;; *) echo "$answer lacks $key" >&2 && exit 1 ;; esac
  done
}

tautcloth new net.toml --example net --json | has '"written":["net.toml"]'
tautcloth new -e origami
cat >tile.toml <<SCENE
version = 1
[time]
dt = 0.1
frames = 2
[[cloth]]
name = "tile"
grid = { nodes = [3, 3], size = [2.0, 2.0] }
fixed = [0, 2]
SCENE

tautcloth run tile.toml --out shot --format obj,pc2 --threads 1 --json |
  has '"frames":2' '"converged":true' '"factorisations":' '"seconds":' '"warnings":[]'
tautcloth run tile.toml --out shot --resume --frames 3 --json | has '"frames":3'
test -f shot/tile_0003.obj
tautcloth run tile.toml -o shot -f usd,mdd,vtu,glb,csv --overwrite
test -f shot/shot.usda

tautcloth inspect shot/tile_0000.obj --json | has '"vertices":9' '"triangles":8' '"area":4.0' '"pieces":1'
tautcloth inspect miura.fold --json | has '"mountains":' '"valleys":'
tautcloth new again.toml --from shot/tile_0000.obj

tautcloth check tile.toml --matrix step.mtx --json | has '"passed":true'
tautcloth solve step.mtx --out x.mtx --json | has '"n":21' '"log_determinant":' '"residual":'
tautcloth solve step.mtx --rhs x.mtx -o y.mtx --backend faer --memory-limit 1000000

tautcloth run missing.toml --json | has '"error":'
status=0
tautcloth run missing.toml || status=$?
test $status = 2
