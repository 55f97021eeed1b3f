// This stub gives the types of GORM's chains. It has no package clause, as it serves every version's import path.

type DB interface {
	Model() DB; Table() DB; Where() DB; Or() DB; Not() DB; Select() DB; Omit() DB; Distinct() DB; Order() DB
	Group() DB; Having() DB; Limit() DB; Offset() DB; Joins() DB; InnerJoins() DB; Preload() DB; Scopes() DB
	Clauses() DB; Attrs() DB; Assign() DB; Unscoped() DB; Session() DB; WithContext() DB; Debug() DB; Begin() DB
	Set() DB; Count() DB; Find() DB; First() DB; Create() DB; Save() DB; Update() DB; Updates() DB; UpdateColumn() DB
	Migrator() DB
}

func Open() (DB, error)

type Interface[T any] interface {
	Table() Interface[T]; Where() Interface[T]; Or() Interface[T]; Not() Interface[T]; Select() Interface[T]
	Omit() Interface[T]; Distinct() Interface[T]; Order() Interface[T]; Group() Interface[T]; Having() Interface[T]
	Limit() Interface[T]; Offset() Interface[T]; Joins() Interface[T]; Preload() Interface[T]; Scopes() Interface[T]
	Raw() Interface[T]; Set() Interface[T]
	First() (T, error); Last() (T, error); Take() (T, error); Find() ([]T, error)
}

func G[T any]() Interface[T]
