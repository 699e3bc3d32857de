from workers.projects.project import Project


def project(files):
    return Project(files, lambda p: files[p] if isinstance(files[p], bytes) else files[p].encode())
