# What jq has, and jaq lacks or does otherwise.

def IN(candidates): . as $value | any(candidates; . == $value);
def IN(values; candidates): any(values; IN(candidates));
def INDEX(rows; key): [rows | {(key | tostring): .}] | add // {};
def INDEX(key): INDEX(.[]; key);

def from_entries: map({(.key // .name // .Key // .Name | tostring): (if has("Value") then .Value else .value end)}) | add // {};
def with_entries(change): to_entries | map(change) | from_entries;

def join($separator): [.[] | if . == null then "" else tostring end] | .[1:][] |= $separator + . | add // "";
def @csv: map(if isstring then "\"" + gsub("\""; "\"\"") + "\"" end) | join(",");
def @tsv: map(if isstring then gsub("\\\\"; "\\\\") | gsub("\t"; "\\t") | gsub("\n"; "\\n") | gsub("\r"; "\\r") end) | join("\t");
