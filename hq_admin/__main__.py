from hq_admin.cli import main

main()
