#!/bin/sh
# Adds the program in this folder to your desktop's menu. Run it again if you move the folder.
set -eu
folder=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/queue-workbench.desktop
icons=$data/icons/hicolor/scalable/apps

# Exec has two layers of escapes: those of a quoted argument, then those of any value.
program=$(printf '%s' "$folder/queue-workbench" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')

mkdir -p "$data/applications" "$icons"
cp "$folder/queue-workbench.svg" "$icons"
{
    grep -v '^Exec=' "$folder/queue-workbench.desktop"
    printf 'Exec="%s" %%F\n' "$program"
} >"$entry"
printf 'Queue Workbench is in the menu. To take it out, delete %s\n' "$entry"
