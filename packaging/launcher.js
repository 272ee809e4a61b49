#!/usr/bin/env node
// The `toolfold` command of the npm package: starts the binary that is in this platform's package.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { optionalDependencies } = require("./package.json");

function fail(message) {
  console.error(`toolfold: ${message}`);
  process.exit(2);
}

function findBinary() {
  const name = `toolfold-${process.platform}-${process.arch}`;
  if (!(name in optionalDependencies)) {
    fail(`there is no binary for ${process.platform} on ${process.arch}; build one with Cargo`);
  }
  try {
    return require.resolve(`${name}/toolfold${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${name} is missing; install it too, or install again without --omit=optional`);
  }
}

const binary = findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// Windows sends these to the child too, and there `kill` would leave it no time to finish.
const passOn = (signal) => process.platform === "win32" || child.kill(signal);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]) process.on(signal, passOn);

child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));
child.on("exit", (status, signal) => {
  process.exitCode = status ?? 128 + constants.signals[signal];
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
