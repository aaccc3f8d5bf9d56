cli_sources = files('arguments.c', 'child.c', 'estimate.c', 'gpus.c', 'main.c', 'run.c', 'show.c')
manifest_from_command = run_command(python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
                                    get_option('prefix') / get_option('datadir') / 'tilepipe',
                                    get_option('prefix') / get_option('bindir'), check: true)
cli_arguments = ['-DTP_INSTALLED_MANIFEST_FOLDER="@0@"'.format(manifest_from_command.stdout().strip())]
