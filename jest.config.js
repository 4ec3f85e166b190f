module.exports = {
  roots: ['test'],
  testEnvironment: './test/support/environment.js',
  testTimeout: 300_000,
  transform: {},
  maxWorkers: 2,
};
