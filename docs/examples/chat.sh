#!/bin/sh
api=${CRENEAU_URL:-http://127.0.0.1:8000}/api/v1/${1:-brightside}/conversations
chat=$(curl -sS --fail-with-body --json '{}' "$api") || { echo "$chat"; exit 1; }
field() { printf %s "$chat" | jq -r ".$1"; }
field reply
while printf '> ' && read -r text; do
  jq -n --arg text "$text" '{$text}' |
    curl -sS --json @- -H "Authorization: Bearer $(field token)" "$api/$(field id)/messages" | jq -r '.reply // .detail'
done
