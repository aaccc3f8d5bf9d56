cli_test_env = {'PYTHONDONTWRITEBYTECODE': '1', 'TEST_BUILD_FOLDER': meson.project_build_root()}
test('commands', python, args: files('test_commands.py'), env: cli_test_env, depends: command, suite: 'cli')
if examples.length() > 0
  test('run', python, args: files('test_run.py'), env: cli_test_env, depends: examples + [command, driver],
       suite: 'cli', timeout: 600)
endif
