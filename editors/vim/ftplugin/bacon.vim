if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal cindent cinoptions=L0.5s commentstring=//\ %s comments=s1:/*,mb:*,ex:*/,://
let b:undo_ftplugin = 'setlocal cindent< cinoptions< commentstring< comments<'
