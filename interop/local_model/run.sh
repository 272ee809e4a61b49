#!/usr/bin/env bash
# A real local model calls a generated tool, then plays tasks through `toolfold eval`.
# It downloads 3.4 GB and takes seconds a task, so CI leaves it out.
#
#   interop/local_model/run.sh [EXAMPLE [EVAL FLAG...]]    such as: shop --sample 20
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

HERE=$ROOT/interop/local_model
MODEL=HuggingFaceTB/SmolLM2-1.7B-Instruct
example=$ROOT/specs/${1:-notes}

with_model() {
  local file
  mkdir -p "$1" "$WORK/checkpoint"
  for file in config.json tokenizer.json model.safetensors; do
    curl -fsSL -o "$WORK/checkpoint/$file" "${HF_ENDPOINT:-https://huggingface.co}/$2/resolve/main/$file"
  done
  nice "$(pip_env gguf==0.19.0)/bin/python" "$HERE/convert.py" "$WORK/checkpoint" "$WORK/bf16.gguf" &&
    nice "$(conda_env 'llama.cpp=9222=cpu*')/bin/llama-quantize" "$WORK/bf16.gguf" "$1/model.gguf" Q4_0
}
ln -s "$(cached with_model "$MODEL")/model.gguf" "$WORK/model.gguf"
cp "$HERE/Modelfile" "$WORK"

# Ollama runs llama.cpp with AVX2, which conda-forge's own build of llama.cpp lacks.
ollama=$(conda_env 'ollama=0.24.0=cpu*')/bin/ollama
OLLAMA_HOST=127.0.0.1:$(free_port)
export OLLAMA_HOST OLLAMA_NO_CLOUD=1
HOME=$WORK nice "$ollama" serve >"$WORK/ollama.log" 2>&1 &
on_exit "kill $!"
await_url "http://$OLLAMA_HOST"
HOME=$WORK "$ollama" create smollm2 -f "$WORK/Modelfile" >>"$WORK/ollama.log" 2>&1
url=http://$OLLAMA_HOST/v1

generate_crate "$ROOT/specs/notes/toolfold.yaml" "$WORK/notes"
server=$(build_crate "$WORK/notes")
start_notes_api
python3 "$HERE/host.py" "$url" "Add a note titled Milk that says: buy two litres." "$server"
curl -fsS "$TOOLFOLD_BASE_URL/notes" | grep Milk

# One request at a time, so that the server reads each listing once.
"$TOOLFOLD" eval "$example/toolfold.yaml" "$example/tasks.jsonl" --model smollm2 --provider-url "$url" \
  --param temperature=0 --param max_tokens=100 --max-turns 1 --concurrency 1 --timeout 1800 \
  --cache "$CACHE/eval.jsonl" --misses "${@:2}"
