if examples.length() > 0
  test('published', python, args: files('validate.py'), env: cli_test_env,
       depends: examples + [command, driver], suite: 'accuracy', timeout: 1200)
endif
