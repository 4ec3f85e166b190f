// Runs the checks in test/native on every back end.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { describeIf, root } = require('./support');

const getProgramPath = (program) => path.join(root, 'build', 'checks', program);
const run = (program, ...args) => spawnSync(getProgramPath(program), args, { encoding: 'utf8' });
const noSuchDevice = 2;

for (const [title, program, device] of [
  ...['avx512', 'avx2', 'baseline', 'neon'].map((name) => [name, 'check_gpu', name]),
  ["AVX-512's vector width", 'check_gpu', 'wide'],
  ['CUDA, emulated', 'check_emulated_gpu', 'cuda'],
  ['CUDA', 'check_gpu', 'cuda'],
]) {
  const checks = run(program).stdout.trim().split('\n');
  describeIf(run(program, device, 'no check').status !== noSuchDevice)(title, () => {
    const scopes = { 'core:': device === 'wide', 'cpu:': device !== 'cuda', 'gpu:': device === 'cuda' };
    const applies = (check) => scopes[check.split(' ')[0]] ?? true;
    test.each(checks.filter(applies))('%s', (check) => {
      expect(run(program, device, check)).toMatchObject({
        status: 0,
        stderr: '',
        stdout: `${device}: 1 passed, 0 failed\n`,
      });
    });
  });
}

// Only GCC builds this program.
describeIf(fs.existsSync(getProgramPath('check_counters')))("the emulated GPU's counters", () => {
  test('are exact on known kernels', () => {
    expect(run('check_counters')).toMatchObject({ status: 0, stderr: '' });
  });
});
